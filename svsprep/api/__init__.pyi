from .voices import synth as synth
from .voices import train as train
