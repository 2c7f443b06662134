import io
import zipfile

import numpy as np


def assert_same(dataset, frame, tolerance=0):
    assert list(dataset.probes) == list(frame.index)
    assert list(dataset.samples.index) == list(frame.columns)
    np.testing.assert_allclose(dataset.betas, frame.to_numpy(np.float32), rtol=0, atol=tolerance)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def changes(dataset, action):
    """{name: reason} for everything that the report lists under `action`."""
    report = dataset.report
    parts = [report, *report.files, *filter(None, [report.sheet])]
    return {
        name: change.reason
        for part in parts
        for change in part.changes
        if change.action == action
        for name in change.names
    }
