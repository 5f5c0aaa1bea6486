rulesdir = $(pkgdatadir)/rules
dist_rules_DATA = rules/dgemm.rules rules/embedding.rules rules/interchange.rules \
	rules/splitting.rules
