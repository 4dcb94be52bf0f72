"""A PyTorch assignment: a loss, a gradient, attention, a convolution and a training loop."""

from typing import Any

import torch

from benchmarks.work import Question, Work

_OPENING = "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n"
_SCORES = "S = X @ W1 @ (X @ W1).T"
_MODEL = """first = nn.Linear(*W1.shape, bias=False)
second = nn.Linear(*W2.shape, bias=False)
first.weight.data, second.weight.data = W1.T.clone(), W2.T.clone()
model = nn.Sequential(first, nn.Tanh(), second)
optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
"""
_TRAINING = """for epoch in range(5):
    for rows, labels in {batches}:
        {reset}
        F.cross_entropy(model(rows), labels).backward()
        optimizer.step()
result = model(X).detach()"""
_SPLIT = "zip(X.split(32), y.split(32))"
_LOADER = "torch.utils.data.DataLoader(torch.utils.data.TensorDataset(X, y), batch_size=32)"
_GRADIENT = "W = W2.clone().requires_grad_()\nloss = F.cross_entropy(torch.tanh(X @ W1) @ W, y{})\n"
_QUESTIONS = (
    Question(
        "cross_entropy",
        ("X", "y"),
        (
            "result = (X.logsumexp(1) - X[torch.arange(len(y)), y]).mean()",
            "result = -X.log_softmax(1).gather(1, y[:, None]).mean()",
        ),
        "result = -X.log_softmax(1).gather(1, y[:, None]).sum()",
        "cross_entropy(X, y) * len(y)",
    ),
    Question(
        "last_gradient",
        ("X", "y", "W1", "W2"),
        (
            _GRADIENT.format("") + "loss.backward()\nresult = W.grad",
            "H = torch.tanh(X @ W1)\n"
            "result = H.T @ ((H @ W2).softmax(1) - F.one_hot(y, W2.shape[1])) / len(y)",
        ),
        _GRADIENT.format(', reduction="sum"') + "result = torch.autograd.grad(loss, W)[0]",
    ),
    Question(
        "attend",
        ("X", "W1"),
        (
            f"{_SCORES} / W1.shape[1] ** 0.5\nresult = S.softmax(-1) @ X",
            f"{_SCORES}\nresult = torch.einsum('ij,jk', F.softmax(S * W1.shape[1] ** -0.5, 1), X)",
        ),
        f"{_SCORES}\nresult = S.softmax(-1) @ X",
    ),
    Question(
        "convolve",
        ("images", "filters"),
        (
            "result = F.max_pool2d(F.conv2d(images, filters, padding=1).relu(), 2)",
            "result = nn.MaxPool2d(2)(F.conv2d(F.pad(images, (1, 1, 1, 1)), filters)).clamp(min=0)",
        ),
        "result = F.avg_pool2d(F.conv2d(images, filters, padding=1).relu(), 2)",
    ),
    Question(
        "train",
        ("X", "y", "W1", "W2"),
        (
            _MODEL + _TRAINING.format(batches=_SPLIT, reset="optimizer.zero_grad()"),
            _MODEL + _TRAINING.format(batches=_LOADER, reset="model.zero_grad()"),
        ),
        _MODEL + _TRAINING.format(batches=_SPLIT, reset="model.train()"),
    ),
)


def _inputs(number: int) -> dict[str, Any]:
    torch.manual_seed(number)
    d = 16 + 4 * number
    return {
        "X": torch.randn(128, d),
        "y": torch.randint(10, (128,)),
        "W1": torch.randn(d, 32) / d**0.5,
        "W2": torch.randn(32, 10) / 6,
        "images": torch.randn(8, 3, 16, 16),
        "filters": torch.randn(8, 3, 3, 3) / 5,
    }


NETWORKS = Work("networks", _OPENING, _QUESTIONS, tuple(map(_inputs, range(3))), 1e-3, 1e-4)
