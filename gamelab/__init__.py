"""gamelab: balance games by simulation. `__init__.pyi` lists its whole public interface."""

import lazy_loader as _lazy_loader

from gamelab import studies as _studies  # noqa: F401  (they register their scenes and charts)
from gamelab.inputs.errors import shorten_interrupts as _shorten_interrupts

_shorten_interrupts()

# Each name is imported when first used, so that a sweep never waits for matplotlib or the widgets.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
