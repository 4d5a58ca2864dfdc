"""The recipe for the shipped L2, and its fine-tuning on feedback. Needs the `finetune` extra."""
