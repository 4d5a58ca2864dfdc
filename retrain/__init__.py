"""Labels, fitting, evaluation, the gate and promotion."""
