import pytest

from models_engine.lexicon.labels import propose_labels

USUAL = ["PER", "LOC", "ORG"]


@pytest.mark.parametrize(
    "labels",
    [
        ["人名", "地名", "机构名"],
        ["人物", "地點", "組織機構"],
        ["name", "address", "organization"],
        ["Person-Name", "Location-Name", "Organization-Name"],
        ["PER.NAM", "GPE.NAM", "ORG.NAM"],
        ["persName", "placeName", "orgName"],
        ["person_name", "locations", "company_name"],
        ["ｎｒ", "ns", "NT"],
    ],
)
def test_the_usual_types_find_their_labels_in_either_script_and_the_usual_tag_sets(labels):
    assert list(propose_labels(USUAL, ["DRUG", *labels]).values()) == labels
    assert list(propose_labels(labels, USUAL).values()) == USUAL


def test_labels_for_pronouns_and_common_nouns_get_nothing():
    labels = ["Person-Pronoun", "Person-Nominal", "LOC.NOM", "组织学"]
    assert set(propose_labels(USUAL, labels).values()) == {None}


def test_a_narrow_type_takes_its_own_label_before_a_wide_one():
    types = ["company", "government", "school", "date", "place", "landform"]
    proposed = propose_labels(types, ["ORG", "公司", "时间", "LOC", "GPE"])
    assert list(proposed.values()) == ["公司", "ORG", "ORG", "时间", "GPE", "LOC"]


def test_a_wide_type_takes_a_narrow_label_only_if_nothing_else_could_be_meant():
    assert propose_labels(["ORG"], ["company"]) == {"ORG": "company"}
    assert propose_labels(["ORG"], ["company", "government"]) == {"ORG": None}
    assert propose_labels(["ORG", "公司"], ["company"]) == {"ORG": None, "公司": "company"}


def test_a_title_says_what_a_label_means_and_unknown_types_match_by_spelling():
    proposed = propose_labels(["PERSON", "gene", "MISC"], ["A", "Gene"], {"A": "人名"})
    assert proposed == {"PERSON": "A", "gene": "Gene", "MISC": None}


def test_name_and_title_are_read_by_the_labels_beside_them():
    assert propose_labels(["PER"], ["name", "person"]) == {"PER": "person"}
    assert propose_labels(["position"], ["NAME", "TITLE"]) == {"position": "TITLE"}
    assert propose_labels(["position"], ["author", "title"]) == {"position": None}
