"""Probe positions, genes, masks and the Gene Ontology."""
