"""All the mathematics of scoreviz, with no window, plot or file in it.

A classifier outputs a score t. It suffers the loss ℓ₊(t) on a positive example and ℓ₋(t) on a
negative one. Where the positive class has probability η, the conditional risk is the average loss
C(η, t) = η ℓ₊(t) + (1 − η) ℓ₋(t). Its minimizer t*(η) is the score that training tends to, and its
infimum is H(η). A link q turns a score into a probability, and it matches the loss if q(t*(η)) = η
at every η.

Start at `analysis.analyze`, which works these out for one scene.
"""
