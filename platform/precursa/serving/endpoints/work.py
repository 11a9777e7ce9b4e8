"""The endpoints that do work, which a replica and its worker processes have alike."""

from fastapi import FastAPI

from precursa.serving.endpoints import plots, routes, runs, weighing
from precursa.serving.endpoints.common import Service
from precursa.serving.gate import REFUSED, refuse


def add_work(app: FastAPI, service: Service) -> None:
    for job in (routes, weighing, runs):
        job.add_endpoints(app, service)
    plots.add_endpoints(app)
    for kind in REFUSED:
        app.add_exception_handler(kind, refuse)
