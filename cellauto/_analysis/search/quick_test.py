from cellauto._analysis.search.conway import quick_conway_test as quick_conway_test
