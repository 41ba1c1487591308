"""Fetches the object detector, converts it to ONNX and scores it."""
