"""The recipe for the shipped encoder, and its fine-tuning on feedback. Needs the `finetune` extra."""
