"""Take out of a TFLite graph the work that cannot affect the outputs we read."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from kinegrade.core.arrays import Bools

OPERATORS = schema.BuiltinOperator
MIXING = (OPERATORS.CONV_2D, OPERATORS.FULLY_CONNECTED)  # their weights are (outputs, ..., inputs)
CHANNELWISE = (OPERATORS.DEPTHWISE_CONV_2D, OPERATORS.MEAN)
DEAD_WEIGHT = 1e-4  # live weights are about a thousand times larger


def pruned(content: bytes, outputs: Sequence[str]) -> bytes:
    """The model with the named outputs alone, in that order."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    _keep_outputs(model.subgraphs[0], outputs)
    _drop_dead_channels(model)
    model.signatureDefs = model.metadata = None
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def _keep_outputs(graph: Any, names: Sequence[str]) -> None:
    index_by_name = {graph.tensors[index].name.decode(): int(index) for index in graph.outputs}
    graph.outputs = [index_by_name[name] for name in names]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]


def _drop_dead_channels(model: Any) -> None:
    """Stop computing channels that every reader multiplies by nothing.

    Training left over half of the hand network's widest layers so. Weights are stored as float16, and a
    DEQUANTIZE operator turns each into the tensor that its layer reads.
    """
    graph = model.subgraphs[0]
    readers = defaultdict(list)
    for operator in graph.operators:
        readers[operator.inputs[0]].append(operator)
    stored = {
        op.outputs[0]: op.inputs[0] for op in graph.operators if _kind(model, op) == OPERATORS.DEQUANTIZE
    }
    shared = {tensor for op in graph.operators for tensor in op.inputs[1:]} | set(graph.outputs)

    def values(tensor: int) -> Any:
        source = graph.tensors[stored[tensor]]
        return model.buffers[source.buffer].data.view(np.float16).reshape(source.shape)

    def keep(tensor: int, live: Bools, axis: int) -> None:
        kept, source = values(tensor).compress(live, axis), graph.tensors[stored[tensor]]
        source.buffer, source.shape, graph.tensors[tensor].shape = len(model.buffers), kept.shape, kept.shape
        model.buffers.append(schema.BufferT(data=kept.ravel().view(np.uint8)))

    for first in (operator for operator in graph.operators if _kind(model, operator) == OPERATORS.CONV_2D):
        chain = [first]
        while len(last := readers[chain[-1].outputs[0]]) == 1 and _kind(model, last[0]) in CHANNELWISE:
            chain += last
        if any(op.outputs[0] in shared for op in chain) or any(_kind(model, op) not in MIXING for op in last):
            continue
        weights = [np.abs(values(reader.inputs[1])) for reader in last]
        live = np.any(
            [(each > DEAD_WEIGHT).reshape(-1, each.shape[-1]).any(axis=0) for each in weights], axis=0
        )
        if live.all():
            continue
        for operator in chain:
            result = graph.tensors[operator.outputs[0]]
            result.shape, result.shapeSignature = [*result.shape[:-1], live.sum()], None
            if _kind(model, operator) != OPERATORS.MEAN:
                keep(operator.inputs[1], live, axis=0 if operator is first else -1)
                keep(operator.inputs[2], live, axis=0)
        for reader in last:
            keep(reader.inputs[1], live, axis=-1)


def _kind(model: Any, operator: Any) -> int:
    code = model.operatorCodes[operator.opcodeIndex]
    return max(code.builtinCode, code.deprecatedBuiltinCode)  # older files fill in only the second
