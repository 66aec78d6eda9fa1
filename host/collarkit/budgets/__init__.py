"""Time budgets: the minutes of each behaviour for each animal and day, from many recordings."""
