"""Where answers come from: the rules, the recordings, the local engine and hosted models."""
