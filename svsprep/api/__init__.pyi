from .preparation import Preparation as Preparation
from .preparation import PrepareSettings as PrepareSettings
from .preparation import Stage as Stage
from .preparation import prepare as prepare
from .quick_start import QuickstartResult as QuickstartResult
from .quick_start import quickstart as quickstart
from .voices import synth as synth
from .voices import train as train
