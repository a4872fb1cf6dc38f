from statistics import fmean

import pytest

import pqoffline as pq
from pqoffline.analysis.blinding import BlindingModel, sample_signatures


def test_a_model_fitted_without_blinding_predicts_blinded_signatures():
    bare, _ = sample_signatures(pq.scheme("lazy-falcon-512", sigma=0), 160)
    model = BlindingModel.from_norm(512, 0, fmean(bare))
    scheme = pq.scheme("lazy-falcon-512")
    norms, sizes = sample_signatures(scheme, 160)
    assert max(norms) <= scheme.squared_bound
    assert fmean(norms) / pq.scheme("falcon-512").squared_bound == pytest.approx(2.31, abs=0.1)
    assert fmean(norms) == pytest.approx(model.squared_norm(215), rel=0.06)
    assert fmean(sizes) == pytest.approx(model.size_bytes(215), abs=5)


def test_the_model_gives_falcon_its_own_bound_and_size():
    falcon = BlindingModel(512, round_off_variance=165.736617183**2)
    assert int(falcon.fitted_squared_bound(0)) == pq.scheme("falcon-512").squared_bound
    _, sizes = sample_signatures(pq.scheme("falcon-512"), 200)
    assert falcon.size_bytes(0) == pytest.approx(fmean(sizes), abs=1)
