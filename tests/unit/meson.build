# One folder of tests for each part of the product.
subdir('data')
subdir('advice')
subdir('trainer')
subdir('core')
subdir('client')
subdir('search')
