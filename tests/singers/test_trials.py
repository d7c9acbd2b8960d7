from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm

from svsprep.singers.losses import ContrastiveLoss, MarginLoss
from svsprep.singers.scoring import SCORERS, Calibration, Scorer
from svsprep.singers.takes import Take, number_songs, song_folds
from svsprep.singers.trials import Clips, Trials, identification, verification


def gaussian_trials(distance):
    quantiles = norm.ppf(np.linspace(0, 1, 4001)[1:-1])
    return Trials(np.r_[quantiles + distance, quantiles], np.repeat([True, False], len(quantiles)))


def test_measures_of_known_distributions():
    assert gaussian_trials(2).eer == pytest.approx(norm.cdf(-1), abs=1e-3)
    assert (gaussian_trials(20).eer, gaussian_trials(20).min_dcf) == (0, 0)
    ties = Trials(np.zeros(10), np.arange(10) < 3)
    assert (ties.eer, ties.min_dcf, ties.cllr) == pytest.approx((0.5, 1, 1))


def test_calibration_recovers_the_true_likelihood_ratio():
    trials = gaussian_trials(2)
    calibration = Calibration.fit(trials.scores, trials.same)
    assert (calibration.slope, calibration.intercept) == pytest.approx((2, -2), abs=0.03)


def test_plda_is_the_ratio_of_two_gaussian_densities():
    spread, (first, second) = np.array([3.0, 0.5]), np.array([[[1.0, -2]], [[0.3, 0.7]]])
    total, between, both = np.diag(1 + spread), np.diag(spread), np.r_[first[0], second[0]]
    same, other = (multivariate_normal(cov=np.block([[total, b], [b, total]])) for b in (between, 0 * between))
    score = Scorer("plda", np.zeros(2), np.eye(2), spread)(first, second)
    assert score[0, 0] == pytest.approx(same.logpdf(both) - other.logpdf(both))


def test_lda_and_plda_see_past_what_varies_within_a_singer():
    rng, singers = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    vectors = rng.normal(size=(20, 8))[singers] + rng.normal(size=(200, 8)) * [5, *[0.2] * 7]
    clips = Clips(vectors, singers, np.arange(200))
    cosine, lda, plda = (verification(clips[:100], clips[100:], scorer).eer for scorer in SCORERS)
    assert max(lda, plda) < cosine / 2


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1, max_size=30))
def test_folds_test_every_clip_once_and_never_split_a_song(rows):
    singers, songs = np.transpose(rows)
    folds = song_folds(singers, songs, 3)
    assert (np.sum(folds, 0) == 1).all()
    assert not any(set(songs[tests]) & set(songs[~tests]) for tests in folds)


def test_no_trial_pairs_a_song_with_its_cover():
    names = [("a", "mera joota"), ("b", "mera joota"), ("a", "1"), ("b", "1"), ("b", "2")]
    takes = [Take(f"{singer}/{title}", singer, title, Path()) for singer, title in names]
    backing = np.random.default_rng(0).integers(1, 2**32, 500, np.uint32)
    songs = np.array(number_songs(takes, {"a/1": backing, "b/2": backing}))
    assert songs[0] == songs[1] != songs[2] == songs[4] != songs[3]
    clips = Clips(np.eye(5), np.array([singer for singer, _ in names]), songs)
    assert len(verification(clips, clips, "cosine").scores) == 10 - 2
    assert len(identification(clips[np.array([0, 4])], clips, "cosine").scores) == 1


def test_losses_against_their_definitions():
    vectors, labels = torch.tensor([[1.0, 0], [2, 0], [0, 1], [0, 3]]), torch.tensor([0, 0, 1, 1])
    assert ContrastiveLoss(1.0)(vectors, labels) == pytest.approx(-np.log(np.e / (np.e + 2)))
    margin = MarginLoss(2, 2, margin=0.5, scale=1)
    margin.centres.data = torch.eye(2)
    wanted = np.log1p(np.exp(-np.cos(np.pi / 4 + 0.5) + np.cos(np.pi / 4)))
    assert margin(torch.ones(1, 2), labels[:1]).item() == pytest.approx(wanted)
