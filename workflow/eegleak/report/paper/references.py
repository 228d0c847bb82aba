"""The works that the Methods and Results can cite."""

from typing import NamedTuple

LATEX = str.maketrans({"ö": r"{\"o}", "&": r"\&"})


class Reference(NamedTuple):
    """`label` is how the text cites it. `authors` and `details` are as BibTeX takes them."""

    label: str
    authors: str
    title: str
    journal: str
    details: dict[str, str]

    @property
    def year(self) -> str:
        return self.label[-4:]

    def __str__(self) -> str:
        authors = self.authors.replace(" and others", " et al.").replace(" and ", "; ")
        place = ", ".join(self.details[key] for key in ("volume", "pages") if key in self.details)
        doi = f" doi:{self.details['doi']}" if "doi" in self.details else ""
        where = f"{self.journal} {place.replace('--', '–')}".strip()
        return f"{authors} ({self.year}). {self.title}. {where}.{doi}"


REFERENCES = {
    "bell2002": Reference(
        "Bell and McCaffrey, 2002",
        "Bell, R. M. and McCaffrey, D. F.",
        "Bias reduction in standard errors for linear regression with multi-stage samples",
        "Survey Methodology",
        {"volume": "28", "number": "2", "pages": "169--181"},
    ),
    "brookshire2024": Reference(
        "Brookshire et al., 2024",
        "Brookshire, G. and Kasper, J. and Blauch, N. M. and others",
        "Data leakage in deep learning studies of translational EEG",
        "Frontiers in Neuroscience",
        {"volume": "18", "pages": "1373515", "doi": "10.3389/fnins.2024.1373515"},
    ),
    "cameron2011": Reference(
        "Cameron et al., 2011",
        "Cameron, A. C. and Gelbach, J. B. and Miller, D. L.",
        "Robust inference with multiway clustering",
        "Journal of Business & Economic Statistics",
        {"volume": "29", "number": "2", "pages": "238--249", "doi": "10.1198/jbes.2010.07136"},
    ),
    "gramfort2013": Reference(
        "Gramfort et al., 2013",
        "Gramfort, A. and Luessi, M. and Larson, E. and others",
        "MEG and EEG data analysis with MNE-Python",
        "Frontiers in Neuroscience",
        {"volume": "7"},
    ),
    "kapoor2023": Reference(
        "Kapoor and Narayanan, 2023",
        "Kapoor, S. and Narayanan, A.",
        "Leakage and the reproducibility crisis in machine-learning-based science",
        "Patterns",
        {"volume": "4", "number": "9", "pages": "100804", "doi": "10.1016/j.patter.2023.100804"},
    ),
    "lawhern2018": Reference(
        "Lawhern et al., 2018",
        "Lawhern, V. J. and Solon, A. J. and Waytowich, N. R. and others",
        "EEGNet: a compact convolutional neural network for EEG-based brain-computer interfaces",
        "Journal of Neural Engineering",
        {"volume": "15", "number": "5"},
    ),
    "li2018": Reference(
        "Li et al., 2018",
        "Li, F. and Morgan, K. L. and Zaslavsky, A. M.",
        "Balancing covariates via propensity score weighting",
        "Journal of the American Statistical Association",
        {
            "volume": "113",
            "number": "521",
            "pages": "390--400",
            "doi": "10.1080/01621459.2016.1260466",
        },
    ),
    "li2019": Reference(
        "Li and Li, 2019",
        "Li, F. and Li, F.",
        "Propensity score weighting for causal inference with multiple treatments",
        "Annals of Applied Statistics",
        {"volume": "13", "number": "4", "pages": "2389--2415"},
    ),
    "molder2021": Reference(
        "Mölder et al., 2021",
        "Mölder, F. and Jablonski, K. P. and Letcher, B. and others",
        "Sustainable data analysis with Snakemake",
        "F1000Research",
        {"volume": "10", "pages": "33", "doi": "10.12688/f1000research.29032.2"},
    ),
    "pedregosa2011": Reference(
        "Pedregosa et al., 2011",
        "Pedregosa, F. and Varoquaux, G. and Gramfort, A. and others",
        "Scikit-learn: machine learning in Python",
        "Journal of Machine Learning Research",
        {"volume": "12"},
    ),
    "zyma2019": Reference(
        "Zyma et al., 2019",
        "Zyma, I. and Tukaev, S. and Seleznov, I. and others",
        "Electroencephalograms during mental arithmetic task performance",
        "Data",
        {"volume": "4", "number": "1", "pages": "14", "doi": "10.3390/data4010014"},
    ),
}


def cite(key: str) -> str:
    return f"({REFERENCES[key].label})"


def cited_in(*texts: list[str]) -> dict[str, Reference]:
    """The works that these lists of paragraphs cite."""
    text = " ".join(paragraph for paragraphs in texts for paragraph in paragraphs)
    return {key: work for key, work in REFERENCES.items() if work.label in text}


def bibtex(works: dict[str, Reference]) -> str:
    entries = []
    for key, work in works.items():
        # The second braces keep a style from lowering the capitals of EEG.
        fields = {"author": work.authors, "title": f"{{{work.title}}}", "journal": work.journal}
        fields |= {"year": work.year, **work.details}
        lines = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items())
        entries.append(f"@article{{{key},\n{lines.translate(LATEX)}}}\n")
    return "\n".join(entries)
