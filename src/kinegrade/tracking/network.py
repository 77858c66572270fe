"""A TFLite network on LiteRT, in float32 so that results do not depend on the processor."""

from collections.abc import Sequence
from functools import cache

from ai_edge_litert.interpreter import Interpreter

from kinegrade.core.arrays import Floats
from kinegrade.io.downloads import NETWORKS, fetch
from kinegrade.tracking.pruning import pruned


class Network:
    """Callable from several threads at once: each call borrows an interpreter of its own."""

    def __init__(self, file_name: str, outputs: Sequence[str] = ()) -> None:
        """With `outputs`, the network computes those alone."""
        self._model = pruned(_files()[file_name], outputs) if outputs else _files()[file_name]
        first = self._interpreter()
        self._input = first.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in first.get_output_details()]
        self._idle = [first]

    def __call__(self, image: Floats) -> list[Floats]:
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = self._interpreter()
        interpreter.set_tensor(self._input, image[None])
        interpreter.invoke()
        outputs = [interpreter.get_tensor(index)[0] for index in self._outputs]
        self._idle.append(interpreter)
        return outputs

    def _interpreter(self) -> Interpreter:
        # One thread each: whole frames side by side use the cores better than split layers do.
        interpreter = Interpreter(model_content=self._model, num_threads=1)
        interpreter.allocate_tensors()
        return interpreter


@cache
def _files() -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in fetch(NETWORKS).items()}
