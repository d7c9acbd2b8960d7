from .activity import vocal_stretches as vocal_stretches
from .cancellation import cancel_backing as cancel_backing
from .methods import load_separator as load_separator
from .scene import backing_level as backing_level
from .scene import is_mix as is_mix
from .stems import Separator as Separator
from .stems import Stems as Stems
