version 2.0

// A player's input for one tick.
{
    Move High 1 NotTrusted Unencoded
    { Stick Single { East Ranged -1 1 } { North Ranged -1 1 } { Aim Quantised -3.1416 3.1416 0.001 } { Fire BOOL } }
}

// Private state, which its player predicts.
{
    Gun High 2 Trusted Unencoded
    { State Single { ReadyAt S64 } }
}

// Custom state, which everyone sees.
{
    Fighter High 3 Trusted Unencoded
    { State Single { Health Ranged 0 5 } { Hits U32 } }
}

// Tells the others of a shot, so that they can draw it.
{
    Shot High 4 Trusted Unencoded
    { Ray Single { Shooter U64 } { End QuantisedVector3 -100 100 0.02 } }
}
