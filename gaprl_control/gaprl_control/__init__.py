"""The servo, the safety supervisor and the pick sequence."""
