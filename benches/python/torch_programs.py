"""Programs in PyTorch, on data of the same distribution as the cases in `src/cases`.

Its sums by group use atomics, so unlike gexec's they may round differently in each run.
"""

from functools import partial

import torch
from timing import median_time, run_cases


def timed(run):
    return median_time(run, lambda _: torch.cuda.synchronize())


def floats(count):
    return torch.rand(count, device="cuda")


def integers(count, start, end):
    return torch.randint(start, end, (count,), dtype=torch.int32, device="cuda")


def top(k, items):
    scores = floats(items)
    return timed(lambda: torch.topk(scores, min(k, items)))


def group_by_index(groups, items):
    indices, values = integers(items, 0, groups), floats(items)
    return timed(lambda: torch.bincount(indices, values, minlength=groups))


def histogram_weighted(items):
    samples, weights = floats(items), floats(items)
    return timed(lambda: torch.bincount((samples * 256).int(), weights, minlength=256))


def q3(lines):
    orders, customers = lines // 4 + 1, lines // 40 + 1
    order_keys = torch.randperm(orders, dtype=torch.int32, device="cuda") * 4 + 1
    buyers, dates = integers(orders, 0, customers), integers(orders, 0, 2400)
    segments, order_rows = integers(customers, 0, 5), integers(lines, 0, orders)
    line_keys, shipped = order_keys[order_rows], dates[order_rows] + integers(lines, 1, 122)
    discounts, prices = integers(lines, 0, 11), integers(lines, 90_000, 10_500_000)

    def query():
        wanted = order_keys[(segments[buyers] == 1) & (dates < 1170)].sort().values
        late = (shipped > 1170).nonzero().squeeze(1)
        keys = line_keys[late]
        places = torch.searchsorted(wanted, keys).clamp(max=len(wanted) - 1)
        hits = (wanted[places] == keys).nonzero().squeeze(1)
        rows = late[hits]
        revenues = torch.zeros_like(wanted, dtype=torch.int64)
        revenues.index_add_(0, places[hits], prices[rows].long() * (100 - discounts[rows]))
        best = revenues.topk(10)
        return best.values, wanted[best.indices]

    return timed(query)


CASES = {
    "top_10": partial(top, 10),
    "top_1024": partial(top, 1024),
    "group_by_index_6": partial(group_by_index, 6),
    "group_by_index_4096": partial(group_by_index, 4096),
    "histogram_weighted": histogram_weighted,
    "q3": q3,
}

if __name__ == "__main__":
    run_cases("torch", CASES)
