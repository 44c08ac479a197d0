"""Screening and its built-in models on the real cohorts."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

MODEL = Path(__file__).parents[2] / "crates" / "advise" / "models" / "trait"
BETA = "Beta Thalassaemia carrier"


def screened(hemalens, path):
    results = pd.read_csv(io.StringIO(hemalens("screen", path).stdout), low_memory=False)
    source = pd.read_csv(path)
    assert len(results) == len(source)
    return results, source


@pytest.fixture(scope="module")
def west_bengal(hemalens, data):
    results, source = screened(hemalens, data / "cohorts" / "west-bengal-hplc.csv")
    return results.assign(diagnosis=source["Diagnosis"].str.strip())


def test_carriers_are_found_and_normals_left_alone(west_bengal):
    def share(finding, *diagnoses):
        return (west_bengal[west_bengal.diagnosis.isin(diagnoses)].finding == finding).mean()

    assert share("beta_trait", BETA) >= 0.99
    assert share("variant_carrier", "HbE carrier", "HbS carrier", "HbD carrier") >= 0.99
    assert share("variant_carrier", "Normal") == share("possible_disease", "Normal") == 0
    assert share("possible_disease", "HbE-Beta Thalassaemia") == 1
    assert west_bengal.next_step.notna().all() and west_bengal.reasons.notna().all()


@pytest.mark.parametrize("name", ["west-bengal-hplc.csv", "nhanes-cbc.csv", "tokat-anemia.csv"])
def test_doubt_stays_rare(hemalens, data, name):
    results, _ = screened(hemalens, data / "cohorts" / name)
    held = (results.finding.eq("incomplete") & ~results.step_codes.str.contains("review_trace")).sum()
    assert 0 < held < 0.01 * (held + results.refer.eq(False).sum())


def test_every_patient_is_referred(west_bengal):
    patients = west_bengal[west_bengal.diagnosis.str.contains("disease|major|-Beta")]
    assert len(patients) == 40 and patients.refer.eq(True).all()


def test_the_built_in_model_is_rebuilt_and_holds_up(hemalens, data, tmp_path, west_bengal):
    cohort, out = data / "cohorts" / "west-bengal-hplc.csv", tmp_path / "study"
    labels = ["--target", "Diagnosis", "--positive", BETA, "--negative", "Normal"]
    hemalens("study", cohort, *labels, "--recipe", MODEL / "recipe.toml", "-o", out)
    rebuilt = pd.read_csv(io.StringIO(hemalens("screen", cohort, "--model", out / "model.json").stdout))
    np.testing.assert_allclose(rebuilt.p_trait, west_bengal.p_trait, atol=2e-6)
    thresholds = [json.loads((folder / "model.json").read_text())["threshold"] for folder in (out, MODEL)]
    assert thresholds[0] == pytest.approx(thresholds[1], rel=1e-5)

    held_out = pd.read_csv(out / "predictions.csv").query("model == 'selected'")
    for _, repeat in held_out.groupby("repeat"):
        counts = west_bengal.iloc[repeat.row - 1]
        carrier, p = (counts.diagnosis == BETA).to_numpy(), repeat.probability.to_numpy()
        shine_lal = (counts.mcv**2 * counts.mch).to_numpy()
        known = ~np.isnan(shine_lal)
        assert roc_auc_score(carrier, p) >= max(
            0.96, roc_auc_score(carrier[known], -shine_lal[known]) - 0.003
        )
        assert 0.9 <= carrier.mean() / p.mean() <= 1.1
        anemic = (counts.hb < 10).to_numpy()
        assert 0.85 <= carrier[anemic].mean() / p[anemic].mean() <= 1.15


@pytest.mark.parametrize("name", ["nhanes-cbc.csv", "tokat-anemia.csv"])
def test_anemia_with_large_cells_is_not_scored_as_trait(hemalens, data, name):
    results, _ = screened(hemalens, data / "cohorts" / name)
    anemic = results[(results.hb < 9) & (results.mcv >= 85)]
    assert len(anemic) >= 10 and anemic.p_trait.mean() < 0.02


def test_the_two_gene_chance_ranks_sri_lankan_carriers(hemalens, data):
    results, source = screened(hemalens, data / "cohorts" / "sri-lanka-alpha.csv")
    given = results.p_alpha_two_gene.notna()
    assert roc_auc_score(source.phenotype[given] == "alpha trait", results.p_alpha_two_gene[given]) > 0.7
