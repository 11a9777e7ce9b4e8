"""Sweeps, their trials and their reports."""
