"""A lesson to give: the lab, the worked example and the notebooks."""
