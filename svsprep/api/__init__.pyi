from .preparation import Preparation as Preparation
from .preparation import PrepareSettings as PrepareSettings
from .preparation import Stage as Stage
from .preparation import prepare as prepare
from .voices import synth as synth
from .voices import train as train
