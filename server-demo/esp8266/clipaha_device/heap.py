"""MicroPython never moves an object, so whatever lasts must be put low in the heap to begin with.

Otherwise it lies scattered between the garbage of starting up, and cuts the free heap into pieces
too short for a request. This part comes first in the joined module.
"""

import gc

# Collecting this often lets each new object fill a gap. `run` sets the pace for serving.
gc.threshold(512)
