experiments = static_library('experiments', 'experiments.cpp', dependencies: support)
paper_options = {'dependencies': [support, json], 'link_with': [experiments, common_library]}

test('papers', executable('check', 'check.cpp', kwargs: paper_options), suite: 'cmocka', kwargs: test_options)
executable('measure', 'measure.cpp', build_by_default: false, kwargs: paper_options)
