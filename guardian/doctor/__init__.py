"""`guardian doctor`: what is wrong with a car, and how to mend it."""
