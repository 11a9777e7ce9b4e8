"""The registered model as MLflow runs it. MLflow stores this file in place of a pickle."""

from typing import Any

import mlflow


class RouteModel(mlflow.pyfunc.PythonModel):  # type: ignore[misc]
    """Takes a table with a `target` column and gives one result per row, as `Predictor.predict_many` does."""

    def load_context(self, context: Any) -> None:
        # Imported here because MLflow also runs this file to register a model, which needs no predictor.
        from precursa.planning.predictor import Predictor

        self.predictor = Predictor.load(context.artifacts["bundle"])

    # MLflow reads type hints on this method as a second signature, and checks requests against them.
    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        results = self.predictor.predict_many(model_input["target"].tolist(), **(params or {}))
        return [result.to_dict() for result in results]


mlflow.models.set_model(RouteModel())
