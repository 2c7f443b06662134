"""The demo cohort: the training data of a published glioma classifier, with TCGA's labels."""

import lzma
from pathlib import Path

import pandas as pd
import rdata

from data.rebuild.packages import r_library

TRAINING_DATA = 12  # its place in the caret model, the rest of which cannot be converted
COLUMNS = {
    "IDH.codel.subtype": "idh_codel_subtype",
    "Pan.Glioma.DNA.Methylation.Cluster": "cluster",
    "IDH.status": "idh_status",
    "MGMT.promoter.status": "mgmt_promoter",
    "Study": "study",
    "Grade": "grade",
    "Histology": "histology",
    "Age..years.at.diagnosis.": "age",
    "Gender": "sex",
    "HM450": "hm450",
    "HM27": "hm27",
    "Tissue.source.site": "site",
    "Survival..months.": "survival_months",
    "Vital.status..1.dead.": "dead",
}


def read_betas(path: Path) -> pd.DataFrame:
    model = rdata.parser.parse_file(path).object.value[0]
    return rdata.conversion.convert(model.value[TRAINING_DATA]).drop(columns=".outcome").T


def read_labels(folder: Path) -> pd.DataFrame:
    """A table from R's lazy-load database: an index of offsets, and entries of a 5-byte header and raw LZMA2."""
    start, length = rdata.read_rds(folder / "sysdata.rdx")["variables"]["lgg.gbm.subtype"]
    packed = (folder / "sysdata.rdb").read_bytes()[start + 5 : start + length]
    unpacked = lzma.decompress(packed, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
    table = rdata.conversion.convert(rdata.parser.parse_data(unpacked, extension=".rds"))
    return table.set_index("patient")[list(COLUMNS)].rename(columns=COLUMNS)


def rebuild(scratch: Path, out: Path) -> None:
    library = r_library(scratch, "r-bioc-tcgabiolinksgui.data", "r-bioc-tcgabiolinks")
    betas = read_betas(library / "TCGAbiolinksGUI.data/data/glioma.idh.model.rda")
    samples = read_labels(library / "TCGAbiolinks/R").loc[betas.columns]
    folder = out / "glioma"
    folder.mkdir(parents=True, exist_ok=True)
    betas.round(4).to_csv(folder / "betas.csv.gz", index_label="probe_id", compression={"method": "gzip", "mtime": 0})
    samples.to_csv(folder / "samples.csv", index_label="sample_id", float_format="%.4g")
