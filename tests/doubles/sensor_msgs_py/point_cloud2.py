import numpy as np


def read_points(cloud, field_names):
    """A flat structured array, NaNs and all. Only float fields are known here."""
    fields = {f.name: ({7: "f4", 8: "f8"}[f.datatype], f.offset) for f in cloud.fields}
    formats, offsets = zip(*(fields[name] for name in field_names), strict=True)
    layout = {"names": field_names, "formats": formats, "offsets": offsets}
    return np.frombuffer(cloud.data, np.dtype(layout | {"itemsize": cloud.point_step}))
