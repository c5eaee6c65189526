// Every type, block kind and awkward name, for the tests.
version 2.0

{
    Everything Low 7 NotTrusted Zerocoded
    {
        Numbers Single
        { A U8 } { B U16 } { C U32 } { D U64 }
        { E S8 } { F S16 } { G S32 } { H S64 }
        { I F32 } { J F64 } { Yes BOOL }
    }
    {
        Shapes Multiple 2
        { Position LLVector3 } { Plane LLVector4 } { Global LLVector3d } { Rotation LLQuaternion }
    }
    {
        Names Variable
        { OwnerID LLUUID } { IP IPADDR } { Port IPPORT }
        { Colour Fixed 4 } { Short Variable 1 } { Long Variable 2 } { Huge Variable 4 }
    }
}

{
    Player High 20 NotTrusted Unencoded
    {
        State Single
        { Health Ranged 1 100 }
        { Score Ranged -5000000000 5000000000 }
        { Heading Quantised -180 180 0.5 }
        { Position QuantisedVector3 -100 100 0.01 }
        { FiredAt Timestamp }
    }
}

{
    Inventory Medium 9 Trusted Unencoded
    { Owner Single { ID U32 } }
    { Items Variable { ID U16 } { Name Variable 1 } }
    { Tags Variable { Tag U8 } }
    { Footer Single { Total Ranged 5 1000 } }
}

{ Goodbye Fixed 0xFFFFFFF0 NotTrusted Unencoded UDPDeprecated }

{
    Status Low 300 NotTrusted Unencoded
    { Status Single { Status U8 } { Success BOOL } { Delete BOOL } { AgentID U8 } { AgentId U8 } { visit U8 } }
    { StatusBlock Single { Self U8 } { _1 U8 } { Std U8 } { Schema LLUUID } { Descriptions U8 } }
    { Description Variable }
    { Descriptions Single { Wide Ranged -9223372036854775808 9223372036854775807 } }
}

{ Messages Low 301 NotTrusted Unencoded { class Single } }
