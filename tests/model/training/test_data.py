import numpy as np
import pytest
from pytest import approx
from scipy import stats

from scoreviz.model.training.data import PRESETS, Outlier, Population


def test_two_gaussians_are_two_gaussians():
    sample = Population("two_gaussians").sample(20_000, 0)
    for positive, mean in ((True, 1), (False, -1)):
        law = stats.truncnorm(-3 - mean, 3 - mean, loc=mean)
        assert stats.kstest(sample.x[sample.positive == positive], law.cdf).pvalue > 0.01


def test_a_typed_truth_has_uniform_x_and_its_share_of_flipped_labels():
    sample = Population("two_gaussians", "(x > 0)", noise=0.2).sample(20_000, 1)
    assert stats.kstest(sample.x, stats.uniform(-3, 6).cdf).pvalue > 0.01
    assert np.mean(sample.positive != (sample.x > 0)) == approx(0.2, abs=0.01)


def test_separable_classes_have_a_gap_and_rare_positives_are_rare():
    apart = Population("separable").sample(20_000, 0)
    assert apart.x[apart.positive].min() >= 0.25 and apart.x[~apart.positive].max() <= -0.25
    assert Population("rare_positives").sample(100_000, 0).positive.mean() == approx(0.04, abs=5e-3)


@pytest.mark.parametrize("preset", PRESETS)
def test_more_points_extend_a_sample_and_another_seed_replaces_it(preset):
    small, large = (Population(preset).sample(points, 3) for points in (50, 500))
    assert (small.x == large.x[:50]).all() and (small.positive == large.positive[:50]).all()
    others = Population(preset).sample(50, 4), Population(preset).sample(50, 3, stream=1)
    assert not any(np.isin(other.x, small.x).any() for other in others)


def test_outliers_come_last():
    sample = Population("separable").sample(10, 0, outliers=(Outlier(2.5, False),))
    assert (len(sample.x), sample.x[-1], sample.positive[-1]) == (11, 2.5, 0)
