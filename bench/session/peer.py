import sys

import tensorflow as tf
from serve import serve

model = tf.saved_model.load(f"{sys.argv[1]}/cppflow_multi_io")
signature = model.signatures["serving_default"]
row = tf.ones([1, 5])

serve({"run": lambda: lambda: signature(my_input_1=row, my_input_2=row)})
