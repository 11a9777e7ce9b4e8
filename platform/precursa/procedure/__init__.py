"""From a target and its reagents to a checked firing, in four steps that every way of asking goes through.

profile   classifies the target and each reagent once, from `knowledge/`
choose    decides the firing: its gas, method, temperatures, masses, vessels and stages
check     runs the named rules in `rules/`, and is the only judge
render    puts a firing into words; it decides nothing, and nothing reads its sentences
"""
