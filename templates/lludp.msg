// The few Second Life messages that flockwire itself understands: circuits, joining and leaving a region, object
// motion and chat. Numbers and layouts are those that viewers and simulators use. For every other message, use
// Linden Lab's message_template.msg.

version 2.0

// ---- Circuits ----

// The sequence numbers of reliable datagrams that have arrived.
{
    PacketAck Fixed 0xFFFFFFFB NotTrusted Unencoded
    { Packets Variable { ID U32 } }
}

{ CloseCircuit Fixed 0xFFFFFFFD NotTrusted Unencoded }

// The receiver may forget which datagrams it has had below OldestUnacked.
{
    StartPingCheck High 1 NotTrusted Unencoded
    { PingID Single { PingID U8 } { OldestUnacked U32 } }
}

{
    CompletePingCheck High 2 NotTrusted Unencoded
    { PingID Single { PingID U8 } }
}

// The only message that a server takes from a stranger. All three values come from the login; ID is the agent's.
{
    UseCircuitCode Low 3 NotTrusted Unencoded
    { CircuitCode Single { Code U32 } { SessionID LLUUID } { ID LLUUID } }
}

// The answer to a Trusted message from a peer that is not trusted.
{
    DenyTrustedCircuit Low 393 NotTrusted Unencoded
    { DataBlock Single { EndPointID LLUUID } }
}

// ---- Joining a region: each side asks once and answers once ----

{
    CompleteAgentMovement Low 249 NotTrusted Unencoded
    { AgentData Single { AgentID LLUUID } { SessionID LLUUID } { CircuitCode U32 } }
}

{
    AgentMovementComplete Low 250 NotTrusted Unencoded
    { AgentData Single { AgentID LLUUID } { SessionID LLUUID } }
    { Data Single { Position LLVector3 } { LookAt LLVector3 } { RegionHandle U64 } { Timestamp U32 } }
    { SimData Single { ChannelVersion Variable 2 } }
}

{
    RegionHandshake Low 148 Trusted Zerocoded
    {
        RegionInfo Single
        { RegionFlags U32 } { SimAccess U8 } { SimName Variable 1 } { SimOwner LLUUID } { IsEstateManager BOOL }
        { WaterHeight F32 } { BillableFactor F32 } { CacheID LLUUID }
        // Four ground textures, and the heights at which they blend in each corner.
        { TerrainBase0 LLUUID } { TerrainBase1 LLUUID } { TerrainBase2 LLUUID } { TerrainBase3 LLUUID }
        { TerrainDetail0 LLUUID } { TerrainDetail1 LLUUID } { TerrainDetail2 LLUUID } { TerrainDetail3 LLUUID }
        { TerrainStartHeight00 F32 } { TerrainStartHeight01 F32 } { TerrainStartHeight10 F32 } { TerrainStartHeight11 F32 }
        { TerrainHeightRange00 F32 } { TerrainHeightRange01 F32 } { TerrainHeightRange10 F32 } { TerrainHeightRange11 F32 }
    }
    { RegionInfo2 Single { RegionID LLUUID } }
    {
        RegionInfo3 Single
        { CPUClassID S32 } { CPURatio S32 } { ColoName Variable 1 } { ProductSKU Variable 1 } { ProductName Variable 1 }
    }
    { RegionInfo4 Variable { RegionFlagsExtended U64 } { RegionProtocols U64 } }
}

{
    RegionHandshakeReply Low 149 NotTrusted Zerocoded
    { AgentData Single { AgentID LLUUID } { SessionID LLUUID } }
    { RegionInfo Single { Flags U32 } }
}

// ---- Leaving ----

{
    LogoutRequest Low 252 NotTrusted Unencoded
    { AgentData Single { AgentID LLUUID } { SessionID LLUUID } }
}

{
    LogoutReply Low 253 Trusted Zerocoded
    { AgentData Single { AgentID LLUUID } { SessionID LLUUID } }
    { InventoryData Variable { ItemID LLUUID } }
}

{ DisableSimulator Low 152 Trusted Unencoded }

{
    KickUser Low 163 Trusted Unencoded
    { TargetBlock Single { TargetIP IPADDR } { TargetPort IPPORT } }
    { UserInfo Single { AgentID LLUUID } { SessionID LLUUID } { Reason Variable 2 } }
}

// ---- What a client sends while it stays ----

// The bandwidth that the client asks for.
{
    AgentThrottle Low 81 NotTrusted Zerocoded
    { AgentData Single { AgentID LLUUID } { SessionID LLUUID } { CircuitCode U32 } }
    { Throttle Single { GenCounter U32 } { Throttles Variable 1 } }
}

// Camera and controls.
{
    AgentUpdate High 4 NotTrusted Zerocoded
    {
        AgentData Single
        { AgentID LLUUID } { SessionID LLUUID }
        { BodyRotation LLQuaternion } { HeadRotation LLQuaternion } { State U8 }
        { CameraCenter LLVector3 } { CameraAtAxis LLVector3 } { CameraLeftAxis LLVector3 } { CameraUpAxis LLVector3 }
        { Far F32 } { ControlFlags U32 } { Flags U8 }
    }
}

// ---- Objects ----
// RegionHandle holds the region's corner in metres, x in its high half. A TimeDilation of 65535 is full speed.

// Creates or replaces objects.
{
    ObjectUpdate High 12 Trusted Zerocoded
    { RegionData Single { RegionHandle U64 } { TimeDilation U16 } }
    {
        ObjectData Variable
        // Which object this is. PCode is 47 for an avatar.
        { ID U32 } { State U8 } { FullID LLUUID } { CRC U32 } { PCode U8 } { Material U8 } { ClickAction U8 }
        // Its size and motion, which is relative to the parent if there is one.
        { Scale LLVector3 } { ObjectData Variable 1 } { ParentID U32 } { UpdateFlags U32 }
        // Its shape: a profile swept along a path.
        { PathCurve U8 } { ProfileCurve U8 } { PathBegin U16 } { PathEnd U16 }
        { PathScaleX U8 } { PathScaleY U8 } { PathShearX U8 } { PathShearY U8 }
        { PathTwist S8 } { PathTwistBegin S8 } { PathRadiusOffset S8 } { PathTaperX S8 } { PathTaperY S8 }
        { PathRevolutions U8 } { PathSkew S8 } { ProfileBegin U16 } { ProfileEnd U16 } { ProfileHollow U16 }
        // Its looks. NameValue holds an avatar's name.
        { TextureEntry Variable 2 } { TextureAnim Variable 1 } { NameValue Variable 2 } { Data Variable 2 }
        { Text Variable 1 } { TextColor Fixed 4 } { MediaURL Variable 1 } { PSBlock Variable 1 } { ExtraParams Variable 1 }
        // Its sound.
        { Sound LLUUID } { OwnerID LLUUID } { Gain F32 } { Flags U8 } { Radius F32 }
        { JointType U8 } { JointPivot LLVector3 } { JointAxisOrAnchor LLVector3 }
    }
}

// The same, packed into Data, for objects that stay in place.
{
    ObjectUpdateCompressed High 13 Trusted Unencoded
    { RegionData Single { RegionHandle U64 } { TimeDilation U16 } }
    { ObjectData Variable { UpdateFlags U32 } { Data Variable 2 } }
}

// Motion alone, quantised into Data.
{
    ImprovedTerseObjectUpdate High 15 Trusted Unencoded
    { RegionData Single { RegionHandle U64 } { TimeDilation U16 } }
    { ObjectData Variable { Data Variable 1 } { TextureEntry Variable 2 } }
}

{
    KillObject High 16 Trusted Unencoded
    { ObjectData Variable { ID U32 } }
}

// ---- Chat ----

{
    ChatFromViewer Low 80 NotTrusted Zerocoded
    { AgentData Single { AgentID LLUUID } { SessionID LLUUID } }
    { ChatData Single { Message Variable 2 } { Type U8 } { Channel S32 } }
}

{
    ChatFromSimulator Low 139 Trusted Unencoded
    {
        ChatData Single
        { FromName Variable 1 } { SourceID LLUUID } { OwnerID LLUUID } { SourceType U8 } { ChatType U8 } { Audible U8 }
        { Position LLVector3 } { Message Variable 2 }
    }
}
