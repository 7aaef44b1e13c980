"""From a file or a data frame to a table whose columns have kinds and roles."""
