"""The registered model as MLflow runs it. MLflow stores this file in place of a pickle."""

import json
from typing import Any

import mlflow
import pandas as pd


class RouteModel(mlflow.pyfunc.PythonModel):  # type: ignore[misc]
    """Takes a table with a `target` column and gives one result per row, as `Predictor.predict_many` does."""

    def load_context(self, context: Any) -> None:
        # Imported here because MLflow also runs this file to register a model, which needs no predictor.
        from precursa.planning.predictor import Predictor

        self.predictor = Predictor.load(context.artifacts["bundle"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> Any:
        results = self.predictor.predict_many(model_input["target"].tolist(), **(params or {}))
        return [json.loads(result.to_json()) for result in results]


mlflow.models.set_model(RouteModel())
