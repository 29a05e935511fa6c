from clipaha_device.startup import *  # noqa: F403
