version 2.0

// Custom state of a runner.
{
    Runner High 1 NotTrusted Unencoded
    { State Single { Stamina Ranged 0 100 } }
}

// "I saw this entity at this place."
{
    Tag High 2 NotTrusted Unencoded
    { Claim Single { Target U64 } { Place QuantisedVector3 -500 500 0.01 } }
}
