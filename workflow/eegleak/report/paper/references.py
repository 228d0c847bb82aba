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
    "barachant2012": Reference(
        "Barachant et al., 2012",
        "Barachant, A. and Bonnet, S. and Congedo, M. and Jutten, C.",
        "Multiclass brain-computer interface classification by Riemannian geometry",
        "IEEE Transactions on Biomedical Engineering",
        {"volume": "59", "number": "4", "pages": "920--928", "doi": "10.1109/TBME.2011.2172210"},
    ),
    "bell2002": Reference(
        "Bell and McCaffrey, 2002",
        "Bell, R. M. and McCaffrey, D. F.",
        "Bias reduction in standard errors for linear regression with multi-stage samples",
        "Survey Methodology",
        {"volume": "28", "number": "2", "pages": "169--181"},
    ),
    "besag1991": Reference(
        "Besag and Clifford, 1991",
        "Besag, J. and Clifford, P.",
        "Sequential Monte Carlo p-values",
        "Biometrika",
        {"volume": "78", "number": "2", "pages": "301--304", "doi": "10.1093/biomet/78.2.301"},
    ),
    "breiman2001": Reference(
        "Breiman, 2001",
        "Breiman, L.",
        "Random forests",
        "Machine Learning",
        {"volume": "45", "number": "1", "pages": "5--32", "doi": "10.1023/A:1010933404324"},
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
    "chen2010": Reference(
        "Chen et al., 2010",
        "Chen, Y. and Wiesel, A. and Eldar, Y. C. and Hero, A. O.",
        "Shrinkage algorithms for MMSE covariance estimation",
        "IEEE Transactions on Signal Processing",
        {"volume": "58", "number": "10", "pages": "5016--5029"},
    ),
    "friedman2001": Reference(
        "Friedman, 2001",
        "Friedman, J.",
        "Greedy function approximation: a gradient boosting machine",
        "Annals of Statistics",
        {"volume": "29", "number": "5"},
    ),
    "goldberger2000": Reference(
        "Goldberger et al., 2000",
        "Goldberger, A. L. and Amaral, L. A. N. and Glass, L. and others",
        "PhysioBank, PhysioToolkit, and PhysioNet: components of a new research resource for "
        "complex physiologic signals",
        "Circulation",
        {
            "volume": "101",
            "number": "23",
            "pages": "e215--e220",
            "doi": "10.1161/01.CIR.101.23.e215",
        },
    ),
    "gramfort2013": Reference(
        "Gramfort et al., 2013",
        "Gramfort, A. and Luessi, M. and Larson, E. and others",
        "MEG and EEG data analysis with MNE-Python",
        "Frontiers in Neuroscience",
        {"volume": "7"},
    ),
    "harris2020": Reference(
        "Harris et al., 2020",
        "Harris, C. R. and Millman, K. J. and van der Walt, S. J. and others",
        "Array programming with NumPy",
        "Nature",
        {"volume": "585", "pages": "357--362"},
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
    "ojala2010": Reference(
        "Ojala and Garriga, 2010",
        "Ojala, M. and Garriga, G. C.",
        "Permutation tests for studying classifier performance",
        "Journal of Machine Learning Research",
        {"volume": "11"},
    ),
    "paszke2019": Reference(
        "Paszke et al., 2019",
        "Paszke, A. and Gross, S. and Massa, F. and others",
        "PyTorch: an imperative style, high-performance deep learning library",
        "Advances in Neural Information Processing Systems",
        {"volume": "32"},
    ),
    "pedregosa2011": Reference(
        "Pedregosa et al., 2011",
        "Pedregosa, F. and Varoquaux, G. and Gramfort, A. and others",
        "Scikit-learn: machine learning in Python",
        "Journal of Machine Learning Research",
        {"volume": "12"},
    ),
    "perrin1989": Reference(
        "Perrin et al., 1989",
        "Perrin, F. and Pernier, J. and Bertrand, O. and Echallier, J. F.",
        "Spherical splines for scalp potential and current density mapping",
        "Electroencephalography and Clinical Neurophysiology",
        {"volume": "72", "number": "2", "pages": "184--187"},
    ),
    "virtanen2020": Reference(
        "Virtanen et al., 2020",
        "Virtanen, P. and Gommers, R. and Oliphant, T. E. and others",
        "SciPy 1.0: fundamental algorithms for scientific computing in Python",
        "Nature Methods",
        {"volume": "17", "pages": "261--272", "doi": "10.1038/s41592-019-0686-2"},
    ),
    "welch1967": Reference(
        "Welch, 1967",
        "Welch, P.",
        "The use of the fast Fourier transform for the estimation of power spectra: a method "
        "based on time averaging over short, modified periodograms",
        "IEEE Transactions on Audio and Electroacoustics",
        {"volume": "15", "pages": "70--73"},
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
