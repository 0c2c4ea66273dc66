"""Records a run, with all that replay needs."""
