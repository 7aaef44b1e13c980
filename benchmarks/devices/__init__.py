"""Error, flash, RAM and instructions on emulated chips, beside emlearn's trees."""
