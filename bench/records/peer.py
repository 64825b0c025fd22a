import sys

import tensorflow as tf
from serve import serve

serve({"read": lambda: iter(tf.data.TFRecordDataset(sys.argv[1]).repeat()).__next__})
