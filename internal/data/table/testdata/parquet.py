"""Writes the Parquet files beside it, with pyarrow and fastparquet."""

from pathlib import Path

import fastparquet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

here = Path(__file__).parent

pq.write_table(
    pa.table(
        {
            "half": pa.array(np.array([0.1, -2.5, 1000], dtype=np.float16)),
            "seconds": pa.array([45, None, 0], pa.duration("s")),
            "milliseconds": pa.array([45_000, None, 500], pa.duration("ms")),
            "nanoseconds": pa.array([45 * 10**9, None, 1], pa.duration("ns")),
        }
    ),
    here / "arrow-types.parquet",
)

rows = pd.DataFrame({"id": range(300), "text": pd.Series([f"answer {i % 7}" for i in range(300)], dtype=object)})
fastparquet.write(str(here / "legacy-lz4.parquet"), rows, compression="LZ4", row_group_offsets=200)
