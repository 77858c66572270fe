"""A TFLite network on LiteRT, in float32 so that results do not depend on the processor."""

from collections.abc import Sequence
from functools import cache

import flatbuffers
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from kinegrade.core.arrays import Floats
from kinegrade.io.downloads import NETWORKS, fetch


class Network:
    """Callable from several threads at once: each call borrows an interpreter of its own."""

    def __init__(self, file_name: str, outputs: Sequence[str]) -> None:
        self._model = _keep_outputs(_files()[file_name], outputs)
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


def _keep_outputs(content: bytes, names: Sequence[str]) -> bytes:
    """The model without the operators that the named outputs do not need."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    index_by_name = {graph.tensors[index].name.decode(): int(index) for index in graph.outputs}
    if list(index_by_name) == list(names):
        return content
    graph.outputs = [index_by_name[name] for name in names]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    model.signatureDefs = model.metadata = None
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
