"""When this process first imported evoframe. No plugin can have finished loading before that."""

import time

IMPORTED_AT = time.time()
