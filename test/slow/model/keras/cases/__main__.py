"""Saves Keras models, each in a folder with its answers: python cases PACKAGE FOLDER GROUP..."""
import importlib, sys

for group in sys.argv[3:]:
    importlib.import_module(group)
