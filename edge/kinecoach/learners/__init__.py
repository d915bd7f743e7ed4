"""Who a learner is. The monitor and its devices both decide that with the code here."""
