"""Speed, accuracy and calibration, measured."""
