"""What an exported script must define, because Keras has none quite like them."""

import inspect
import re
from collections.abc import Callable

from playground.experiment import blocks
from playground.experiment.optimizers import MUON_RATE, NEWTON_SCHULZ_ROUNDS


def _plain(function: Callable[..., object]) -> str:
    """Its source, without our type names."""
    return re.sub(r": (Tensor|Any)| -> Tensor", "", inspect.getsource(function))


CLASSES = {
    "attend": _plain(blocks.attend),
    "positions": _plain(blocks.positions),
    "Muon": f'''
class Muon(keras.optimizers.Muon):
    """Keras's own, extended to convolutions, and with one rate for kernels of every shape."""

    def __init__(self, rate, momentum, beta_2, weight_decay):
        super().__init__(
            rate,
            momentum=momentum,
            weight_decay=weight_decay,
            ns_steps={NEWTON_SCHULZ_ROUNDS},
            adam_beta_1=momentum,
            adam_beta_2=beta_2,
            adam_weight_decay=weight_decay,
        )

    def _should_use_adamw(self, variable):
        return variable.name != "kernel" or variable.path.endswith("output/kernel")

    def zeropower_via_newtonschulz5(self, x, steps):
        matrix = keras.ops.reshape(x, (-1, x.shape[-1]))
        return keras.ops.reshape(super().zeropower_via_newtonschulz5(matrix, steps), x.shape)

    def lr_adjust(self, x):
        return {MUON_RATE} * x
''',
    "WarmUpThenLinear": """
class WarmUpThenLinear(keras.optimizers.schedules.LearningRateSchedule):
    def __init__(self, rate, steps, warm_up):
        self.rate, self.steps, self.warm_up = rate, steps, warm_up

    def __call__(self, step):
        progress = (keras.ops.cast(step, "float32") + 0.5) / self.steps
        falling = (1 - progress) / (1 - self.warm_up)
        return self.rate * keras.ops.minimum(progress / self.warm_up, falling)

    def get_config(self):
        return vars(self)
""",
}


def definitions_for(code: str) -> str:
    return "".join(f"\n{source}\n" for name, source in CLASSES.items() if f"{name}(" in code)
