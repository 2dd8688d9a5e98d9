"""One self-contained HTML page of tables, plots and previews, and the same figures as JSON.

report = Report("Title", Path("out/report.html"))
report.heading("Scores")
report.table("scores", "Caption", [Column("rmse", "RMSE, °")], {"MLP": {"rmse": Estimate(9, 8, 10)}})
with report.plot("Caption") as figure:
    figure.subplots().plot(x, y)
report.write()
"""

from cospeech_training.report.page import Report
from cospeech_training.report.table import Column, Estimate

__all__ = ["Column", "Estimate", "Report"]
